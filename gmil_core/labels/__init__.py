"""What people said of their files, and the labels that follow from it. Every rule about a label is here."""
