// Resolver answers as systemd-resolved does on a machine that knows no outside name: SERVFAIL for a name with no dot,
// and NXDOMAIN for any other. It asks nobody.
package main

import (
	"log"
	"net"
	"os"
)

func main() {
	const (
		header             = 12
		servFail, nxDomain = 2, 3
	)
	// Bound to every address, it would answer a pod from another one than was asked.
	socket, err := net.ListenPacket("udp", os.Args[1]+":53")
	if err != nil {
		log.Fatal(err)
	}
	for message := make([]byte, 4096); ; {
		size, client, err := socket.ReadFrom(message)
		if err != nil || size <= header {
			continue
		}
		// The answer is the query, with the flags for a response, for recursion and for its code.
		message[2], message[3] = message[2]|0x80, 0x80|nxDomain
		if afterFirstLabel := header + 1 + int(message[header]); message[afterFirstLabel] == 0 {
			message[3] = 0x80 | servFail
		}
		_, _ = socket.WriteTo(message[:size], client)
	}
}
