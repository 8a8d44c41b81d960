package web_test

func startRules() map[string]rule {
	return map[string]rule{
		"GET /start":        {class: public},
		"GET /agents.md":    {class: public},
		"GET /admin/doctor": {class: adminOnly},
	}
}
