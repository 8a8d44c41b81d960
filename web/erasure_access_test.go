package web_test

func erasureRules() map[string]rule {
	return map[string]rule{
		"GET /removed":          {class: ownData},
		"GET /settings/delete":  {class: ownData},
		"POST /settings/delete": {class: ownData, form: "confirm=delete"},

		// It changes nothing for a member who is in; TestLettingBackInCancelsTheDeletion has the rest.
		"POST /admin/users/:id/readmit": {class: adminOnly, id: "owner", readOnly: true},
		"GET /admin/users/:id/delete":   {class: adminOnly, id: "owner"},
		"POST /admin/users/:id/delete":  {class: adminOnly, id: "owner"},
		"GET /admin/status":             {class: adminOnly},
		"GET /admin/log":                {class: adminOnly},
	}
}
