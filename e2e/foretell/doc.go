// Package foretell compares what explain says of schema changes with what then happens on each server.
package foretell
