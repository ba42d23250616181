package oracle

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sijms/go-ora/v2/configurations"
)

// walletFor returns the wallet that the target names, or else sqlnet.ora's, or one that lies beside that file.
func (c *connector) walletFor(e endpoint) string {
	folder := c.adminFolder()
	if e.wallet != "" || folder == "" {
		return e.wallet
	}
	settings, _ := readNetFile(filepath.Join(folder, "sqlnet.ora")) // An unreadable one names no wallet.
	// A downloaded wallet's sqlnet.ora says "?/network/admin", wherever it was unpacked.
	for _, candidate := range []string{inFolder(folder, walletFolder(settings["WALLET_LOCATION"])), folder} {
		for _, file := range []string{"cwallet.sso", "ewallet.p12"} {
			if _, err := os.Stat(filepath.Join(candidate, file)); err == nil {
				return candidate
			}
		}
	}
	return ""
}

// A walletEntry is what mkstore -createCredential stores.
type walletEntry struct{ target, user, password string }

// walletEntries reads the driver's own list. Its look-up knows no alias, and needs the user's name.
func walletEntries(wallet *configurations.Wallet) []walletEntry {
	stored := *private[[]configurations.WalletCredential](wallet, "credentials")
	entries := make([]walletEntry, len(stored))
	for i := range stored {
		field := func(name string) string { return *private[string](&stored[i], name) }
		entries[i] = walletEntry{target: field("dsn"), user: field("username"), password: field("password")}
	}
	return entries
}

// walletAccount returns the entry for the alias in use, or else one that is stored under the same address.
// Two aliases of one database often stand for two accounts, so another alias's entry is never taken.
func (c *connector) walletAccount(wallet *configurations.Wallet, e endpoint) (walletEntry, error) {
	entries := slices.DeleteFunc(walletEntries(wallet), func(entry walletEntry) bool {
		return entry.password == "" || c.cfg.User != "" && !strings.EqualFold(entry.user, c.cfg.User)
	})
	byAlias := func(entry walletEntry) bool { return c.alias() != "" && strings.EqualFold(entry.target, c.alias()) }
	byAddress := func(entry walletEntry) bool {
		stored, err := parseIdentifier(entry.target)
		return isIdentifier(entry.target) && err == nil && slices.ContainsFunc(stored, func(other endpoint) bool {
			return len(other.addresses) > 0 && strings.EqualFold(other.String(), e.String())
		})
	}
	for _, fits := range []func(walletEntry) bool{byAlias, byAddress} {
		if i := slices.IndexFunc(entries, fits); i >= 0 {
			return entries[i], nil
		}
	}
	return walletEntry{}, invalid("The Oracle wallet holds no password for %s.", c.target).
		WithHint("Set DB_USER and DB_PASSWORD, or store them under that name with mkstore -createCredential.")
}
