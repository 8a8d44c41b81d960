package web

import "github.com/musette/musette/internal/doctor"

// StartConfig is the part of Config for guided set-up and the doctor.
type StartConfig struct {
	// Installation is what the admin's doctor page examines.
	Installation doctor.Installation
	// Port is where the server listens, for the commands of a tunnel or proxy. Optional; 8080 by default.
	Port string
}

func (s *Server) startRoutes(to gates) {
	to.visitor.GET("/start", s.startPage)
	to.open.GET("/agents.md", s.agentsGuide)
	to.admin.GET("/admin/doctor", s.doctorPage)
}
