"""What the protocols share in handling a request: views, uploads, downloads and long polling."""
