package web_test

func startRules() map[string]rule { return nil }
