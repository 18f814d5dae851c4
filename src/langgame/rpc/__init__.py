"""What the gRPC servers and their callers share."""
