//go:build !linux

package main

import "net"

// freePort is free now. Only Linux lets a test keep it for a server.
func (i install) freePort() int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	i.must(err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}
