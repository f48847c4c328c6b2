"""Files in and out: CSV, xlsx, JSON and Parquet."""
