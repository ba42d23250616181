package bench

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// scores holds what each server measured in each round. The first server is the one that the others are rivals of.
type scores struct {
	servers []server
	round   int
	samples map[cell]map[int][]float64
}

type cell struct{ server, measure string }

func (c *scores) record(s server, measure string, value float64) {
	key := cell{s.Name, measure}
	if c.samples == nil {
		c.samples = map[cell]map[int][]float64{}
	}
	if c.samples[key] == nil {
		c.samples[key] = map[int][]float64{}
	}
	c.samples[key][c.round] = append(c.samples[key][c.round], value)
}

// median is that of one round, or of all rounds if the server had no turn in it.
func (c *scores) median(s server, measure string, round int) (float64, bool) {
	byRound := c.samples[cell{s.Name, measure}]
	samples := byRound[round]
	if samples == nil {
		samples = slices.Concat(slices.Collect(maps.Values(byRound))...)
	}
	if len(samples) == 0 {
		return 0, false
	}
	return quantile(samples, 0.5), true
}

const allRounds = -1

// ratio compares the first server with the best of its rivals: the lowest, or for a rate the highest.
func (c *scores) ratio(measure string, round int) (float64, bool) {
	var rivals []float64
	for _, s := range c.servers[1:] {
		if median, ok := c.median(s, measure, round); ok && !s.noRival {
			rivals = append(rivals, median)
		}
	}
	own, ok := c.median(c.servers[0], measure, round)
	switch {
	case !ok || rivals == nil:
		return 0, false
	case strings.HasSuffix(measure, rate):
		return own / slices.Max(rivals), true
	default:
		return own / slices.Min(rivals), true
	}
}

// rate ends the measures in which more is better.
const rate = "calls a second"

// table gives the medians as Markdown, with the ratio to the best rival and its range over the rounds.
func (c *scores) table(title string, measures []string) string {
	heads := []string{title}
	for _, s := range c.servers {
		heads = append(heads, s.Name)
	}
	lines := []string{
		"| " + strings.Join(heads, " | ") + " | Ratio (range) |", "|---|" + strings.Repeat("--:|", len(heads)),
	}
	for _, measure := range measures {
		cells := []string{measure}
		for _, s := range c.servers {
			text := "none"
			if median, ok := c.median(s, measure, allRounds); ok {
				text = significant(median, 3)
			} else if s.noRival {
				text = ""
			}
			cells = append(cells, text)
		}
		lines = append(lines, "| "+strings.Join(append(cells, c.spread(measure)), " | ")+" |")
	}
	return strings.Join(lines, "\n")
}

func (c *scores) spread(measure string) string {
	overall, ok := c.ratio(measure, allRounds)
	if !ok {
		return "none"
	}
	var ratios []float64
	for round := range c.samples[cell{c.servers[0].Name, measure}] {
		ratio, _ := c.ratio(measure, round)
		ratios = append(ratios, ratio)
	}
	return fmt.Sprintf("%s (%s–%s)",
		significant(overall, 2), significant(slices.Min(ratios), 2), significant(slices.Max(ratios), 2))
}

func quantile(samples []float64, share float64) float64 {
	return slices.Sorted(slices.Values(samples))[int(share*float64(len(samples)))]
}

// significant prints at least that many digits of a positive number, with no exponent.
func significant(value float64, digits int) string {
	decimals := digits - 1
	for scaled := value; scaled >= 10; scaled /= 10 {
		decimals--
	}
	for scaled := value; scaled > 0 && scaled < 1; scaled *= 10 {
		decimals++
	}
	return fmt.Sprintf("%.*f", max(decimals, 0), value)
}

func TestTableHasMediansAndTheRatioToTheBest(t *testing.T) {
	c := scores{
		servers: []server{{Name: "a"}, {Name: "old", noRival: true}, {Name: "b"}, {Name: "c"}},
		samples: map[cell]map[int][]float64{
			{"a", oneRow}: {0: {90, 0.25, 0.1}, 1: {0.2}}, {"old", oneRow}: {0: {1}},
			{"b", oneRow}: {0: {6543.2}}, {"c", oneRow}: {0: {1, 12.5, 20}},
			{"a", rate}: {0: {10}}, {"b", rate}: {0: {2}}, {"c", rate}: {0: {5}},
		},
	}
	table := c.table("", []string{oneRow, rate})
	for _, want := range []string{"| 0.250 | 1.00 | 6543 | 12.5 | 0.020 (0.016–0.020) |", "| 5.00 | 2.0 (2.0–2.0) |"} {
		if !strings.Contains(table, want) {
			t.Errorf("want %s in:\n%s", want, table)
		}
	}
}
