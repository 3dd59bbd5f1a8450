"""Reading and excerpting CI logs."""
