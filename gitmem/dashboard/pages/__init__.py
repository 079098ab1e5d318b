"""One file for each part of the dashboard. A page is a function from a visit to a response."""
