package main

import "syscall"

// freePort keeps a port until the end of the test, with a socket that does not
// listen. A server that names the port can have it, as servers set SO_REUSEADDR;
// but the kernel gives it to no other test, before the server starts or while it restarts.
func (i install) freePort() int {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	i.must(err)
	i.Cleanup(func() { _ = syscall.Close(socket) })
	i.must(syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	i.must(syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	address, err := syscall.Getsockname(socket)
	i.must(err)
	return address.(*syscall.SockaddrInet4).Port
}
