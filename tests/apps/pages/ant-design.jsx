import { Table } from "antd";
import { createRoot } from "react-dom/client";
import { app, fields, heading, products } from "./products.js";

const columns = fields.map((key) => ({ key, dataIndex: key, title: heading(key) }));

createRoot(app).render(<Table dataSource={products} columns={columns} rowKey="id" />);
