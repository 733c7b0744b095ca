"""The two jobs of `comfortd-train grow`: a site's PMV model, and a soft sensor."""
