package web

func (s *Server) healthDataRoutes(gates) {}
