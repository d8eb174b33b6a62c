"""Where files come from: folders and ZIPs, and the names that files go by."""
