package backend

import (
	"fmt"
	"net"
	"strings"
)

// ParseAddrs splits a list of addresses. It refuses an empty one, which
// go-redis would take for its default server.
func ParseAddrs(list string) ([]string, error) {
	addrs := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	for _, addr := range addrs {
		if _, port, err := net.SplitHostPort(addr); err != nil || port == "" {
			return nil, fmt.Errorf("-redis: %q is not HOST:PORT", addr)
		}
	}
	return addrs, nil
}
