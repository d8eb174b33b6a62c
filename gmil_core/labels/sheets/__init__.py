"""Reading a label sheet: its tables, what its columns mean, and what its rows say."""
