package web

// StartConfig is the part of Config for guided set-up and the doctor.
type StartConfig struct{}

func (s *Server) startRoutes(gates) {}
