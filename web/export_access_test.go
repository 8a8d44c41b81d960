package web_test

func exportRules() map[string]rule {
	return map[string]rule{
		"GET /settings/export":  {class: ownData},
		"POST /settings/export": {class: ownData},
	}
}
