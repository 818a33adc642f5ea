"""From what people write to problems: expressions, statements, problem files, data and documents."""
