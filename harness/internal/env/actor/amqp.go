package actor

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
)

// The methods of AMQP 0-9-1's connection class that a client sends, or that carry a refusal.
const (
	amqpConnection = 10
	amqpStartOK    = 11
	amqpTuneOK     = 31
	amqpOpen       = 40
	amqpClose      = 50
)

// openAMQP logs in and opens the virtual host. An error that the broker gives is in its own words.
func openAMQP(conn net.Conn, peer *url.URL) error {
	if _, err := io.WriteString(conn, "AMQP\x00\x00\x09\x01"); err != nil {
		return err
	}
	if _, err := readMethod(conn); err != nil {
		return err
	}
	password, _ := peer.User.Password()
	// Without this capability, RabbitMQ answers a wrong password by hanging up.
	properties := shortText("capabilities") + "F" + longText(shortText("authentication_failure_close")+"t\x01")
	login := longText(properties) + shortText("PLAIN") + longText("\x00"+peer.User.Username()+"\x00"+password) + shortText("en_US")
	tuning, err := exchange(conn, method(amqpStartOK, login))
	if err != nil {
		return err
	}
	virtualHost := cmp.Or(strings.TrimPrefix(peer.Path, "/"), "/")
	if _, err := exchange(conn, method(amqpTuneOK, tuning)+method(amqpOpen, shortText(virtualHost)+"\x00\x00")); err != nil {
		return err
	}
	const goodbye = "\x00\xc8\x00\x00\x00\x00\x00" // reply code 200, with no text and no cause
	_, err = exchange(conn, method(amqpClose, goodbye))
	return err
}

func shortText(text string) string { return string([]byte{byte(len(text))}) + text }

func longText(text string) string {
	return string(binary.BigEndian.AppendUint32(nil, uint32(len(text)))) + text
}

// method is a frame on channel 0.
func method(id byte, arguments string) string {
	return "\x01\x00\x00" + longText(string([]byte{0, amqpConnection, 0, id})+arguments) + "\xce"
}

func exchange(conn net.Conn, frames string) (arguments string, err error) {
	if _, err := io.WriteString(conn, frames); err != nil {
		return "", err
	}
	return readMethod(conn)
}

func readMethod(conn io.Reader) (arguments string, err error) {
	const largest = 1 << 16
	var header struct {
		Type          byte
		Channel       uint16
		Size          uint32
		Class, Method uint16
	}
	if err := binary.Read(conn, binary.BigEndian, &header); err != nil {
		return "", fmt.Errorf("reading from the broker: %w", err)
	}
	if header.Class != amqpConnection || header.Size < 4 || header.Size > largest {
		return "", errors.New("the peer does not speak AMQP 0-9-1")
	}
	rest := make([]byte, header.Size-4+1) // less class and method, and with the frame's end
	if _, err := io.ReadFull(conn, rest); err != nil {
		return "", fmt.Errorf("reading from the broker: %w", err)
	}
	if header.Method == amqpClose && len(rest) > 3 {
		return "", fmt.Errorf("the broker closed the connection: %d %s", binary.BigEndian.Uint16(rest), rest[3:min(3+int(rest[2]), len(rest))])
	}
	return string(rest[:len(rest)-1]), nil
}
