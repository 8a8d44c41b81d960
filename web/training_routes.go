package web

func (s *Server) trainingRoutes(to gates) {
	to.user.GET("/readiness", s.readinessPage)
	to.user.GET("/fitness", s.fitnessPage)
	to.user.GET("/volume", s.volumePage)
	to.user.GET("/bests", s.bestsPage)

	to.user.GET("/thresholds", s.thresholdsPage)
	to.user.POST("/thresholds", s.setThreshold)
	to.user.GET("/thresholds/remove", s.confirmRemoveThreshold)
	to.user.POST("/thresholds/remove", s.removeThreshold)

	to.user.GET("/activities/new", s.newActivityPage)
	to.user.POST("/activities/new", s.addActivity)
	to.user.POST("/activities/:id/rpe", s.setActivityRPE)
	to.user.POST("/activities/:id/channels", s.excludeChannels)
	to.user.POST("/weigh-ins/exclude", s.excludeWeighIn)
	to.user.POST("/weigh-ins/include", s.includeWeighIn)
}
