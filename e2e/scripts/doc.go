// Package scripts runs migrations and dumps through the built server, and compares it with the stock clients.
package scripts
