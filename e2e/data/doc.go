// Package data tests load and compare through the built server.
package data
