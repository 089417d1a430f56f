// Package load tests the server under pressure: many connections, input past each limit while its
// memory is capped, and a stop in the middle of work. It holds only tests.
//
// They take seconds. For a long run of the many connections:
//
//	go test ./internal/load -run ManyConnections -v -duration 5m -timeout 0
package load
