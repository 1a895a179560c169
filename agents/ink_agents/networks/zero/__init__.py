"""The network of `zero`: its layers, a torch module that learns them, and a kernel that plays with them."""
