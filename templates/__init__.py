"""All the IR and script text that mlirfuzz writes, as Jinja templates."""
