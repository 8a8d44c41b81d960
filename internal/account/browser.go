package account

import "strings"

// describeBrowser reduces a User-Agent header to words like "Firefox on Linux".
// Each list is in order of precedence, since browsers also name their ancestors.
func describeBrowser(userAgent string) string {
	first := func(marks ...[2]string) string {
		for _, mark := range marks {
			if strings.Contains(userAgent, mark[0]) {
				return mark[1]
			}
		}
		return ""
	}
	browser := first([][2]string{
		{"Edg", "Edge"}, {"OPR/", "Opera"}, {"SamsungBrowser/", "Samsung Internet"}, {"Firefox/", "Firefox"},
		{"FxiOS/", "Firefox"}, {"Chrome/", "Chrome"}, {"CriOS/", "Chrome"}, {"Safari/", "Safari"}, {"", "Unknown browser"},
	}...)
	system := first([][2]string{
		{"iPhone", "iPhone"}, {"iPad", "iPad"}, {"Android", "Android"}, {"Windows", "Windows"},
		{"CrOS", "ChromeOS"}, {"Macintosh", "macOS"}, {"Linux", "Linux"},
	}...)
	if system == "" {
		return browser
	}
	return browser + " on " + system
}
