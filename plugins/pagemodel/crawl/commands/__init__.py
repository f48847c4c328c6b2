"""What each of pagemodel's own commands does to a branch. They are found by the entry points `pagemodel.commands`."""
