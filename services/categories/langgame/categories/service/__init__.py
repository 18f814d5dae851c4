"""Category models kept in the log, and their gRPC API."""
