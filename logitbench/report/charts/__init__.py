"""What a report draws, as plain data that matplotlib and the page both draw from."""
