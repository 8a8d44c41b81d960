package web

func (s *Server) healthDataRoutes(to gates) {
	to.user.GET("/wellness", s.wellnessPage)
	to.user.GET("/sleep", s.sleepPage)
	to.user.GET("/body", s.bodyPage)
	to.user.GET("/days", s.dayPage)
	to.user.POST("/settings/sources", s.preferSources)
	to.user.POST("/imports/:id/unit", s.nameWeightUnit)
	to.user.GET("/imports/:id/undo", s.confirmUndoImport)
	to.user.POST("/imports/:id/undo", s.undoImport)

	to.key.POST(pushPath, s.postPush, s.allowUpload(s.Ingest.Limits().FileBytes))
}
