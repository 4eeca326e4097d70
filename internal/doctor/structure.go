package doctor

func examineStructure([]byte) []Finding { return nil }
