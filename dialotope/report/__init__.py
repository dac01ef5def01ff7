"""The files that people pass around: terms.csv and report.html."""
