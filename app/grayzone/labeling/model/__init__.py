"""The model: views of the text, its three members and their blend. Arrays in, arrays out."""
