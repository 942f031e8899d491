"""Communities, groups around a lead, and motifs."""
