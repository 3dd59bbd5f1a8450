"""What several recipes share. A recipe is run and shown with the whole of each file that it imports from here."""
