"""Where bytes are kept: locations, their failures, Parquet and arrays."""
