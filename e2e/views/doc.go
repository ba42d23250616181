// Package views tests the view in the chat and the console: their protocol in Go, and their pages in Chromium.
package views
