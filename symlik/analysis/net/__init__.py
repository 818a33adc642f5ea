"""What the engines use to try an answer by a second route."""
