"""The request and response schemas of stored resources, shared by the server and its client."""
