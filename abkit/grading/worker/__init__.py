"""The side that runs students' code. It imports the student kit and nothing else of abkit."""
