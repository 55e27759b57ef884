"""Works out the rules that one pass through their stages cannot: loops with no last turn, and choices."""
