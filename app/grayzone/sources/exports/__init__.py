"""Writing labeled rows to CSV, XLSX, JSONL and Parquet."""
