"""From mentions of terms to slots, and from an edited ontology back to labels."""
