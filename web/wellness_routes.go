package web

func (s *Server) healthDataRoutes(to gates) {
	to.key.POST(pushPath, s.postPush, s.allowUpload(s.Ingest.Limits().FileBytes))
}
