#include "routes.h"

#include "base/credentials.h"
#include "base/message.h"
#include "base/path.h"

#include <agentwire/task.h>

#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

__attribute__((format(printf, 1, 2))) static char *formatted(const char *format, ...)
{
    va_list values;
    char *text;

    va_start(values, format);
    int len = vasprintf(&text, format, values);
    va_end(values);
    return need(len < 0 ? NULL : text);
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

/* URLs */

/* Of a URL with a scheme. */
static const char *path_of(const char *url)
{
    const char *authority = strstr(url, "://") + 3;

    return authority + strcspn(authority, "/?#");
}

/* Up to the query, and without a last slash. */
static int base_len(const char *url)
{
    size_t len = strcspn(url, "?#");

    while (len && url[len - 1] == '/')
        len--;
    return (int)len;
}

static bool is_loopback_host(const char *host)
{
    struct in_addr address;

    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET || !address.s_addr;
    return !strcasecmp(host, "localhost") || !strcmp(host, "[::1]") || !strcmp(host, "[::]");
}

static bool examine_url(const char *url, bool *is_loopback)
{
    CURLU *parsed = need(curl_url());
    char *host = NULL;
    bool is_valid = is_url(url) && !curl_url_set(parsed, CURLUPART_URL, url, 0) &&
                    !curl_url_get(parsed, CURLUPART_HOST, &host, 0);

    *is_loopback = is_valid && is_loopback_host(host);
    curl_free(host);
    curl_url_cleanup(parsed);
    return is_valid;
}

/* Upstreams */

static bool names_version(const char *url)
{
    for (const char *at = path_of(url); at < url + base_len(url); at++)
        if (at[0] == '/' && at[1] == 'v' && isdigit((unsigned char)at[2]))
            return true;
    return false;
}

static char *upstream_of(const aw_provider_info *provider, const char *given)
{
    const char *earlier = variable(provider->url_variable);
    char url[2048];

    if (given)
        return formatted("%.*s%s%s", base_len(given), given,
                         names_version(given) ? "" : provider->version_path,
                         given + strcspn(given, "?"));
    if (earlier && provider->takes_bare_host) {
        aw_ollama_url(earlier, url, sizeof url);
        earlier = url;
    }
    return earlier ? need(strdup(earlier))
                   : formatted("%s%s", provider->origin, provider->version_path);
}

static void guard_url(const char *url)
{
    aw_request *request = need(aw_request_new(NULL, url));

    need_ok(aw_request_list_credentials(request, guard_credentials()));
    aw_request_free(request);
}

upstreams find_upstreams(const char *url)
{
    upstreams all = {.given = url ? need(strdup(url)) : NULL};
    bool is_loopback;

    if (url && !examine_url(url, &is_loopback))
        die("--upstream takes an http or https URL");
    for (size_t i = 0; i < MOST_PROVIDERS && aw_provider_at(i); i++) {
        all.of_provider[i] = upstream_of(aw_provider_at(i), url);
        if (!url || !i)
            guard_url(all.of_provider[i]);
    }
    return all;
}

void free_upstreams(upstreams *all)
{
    free(all->given);
    for (size_t i = 0; i < MOST_PROVIDERS; i++)
        free(all->of_provider[i]);
}

/* The environment */

/* Frees `value`. */
static void set_variable(const char *name, char *value)
{
    if (setenv(name, value, 1) != 0)
        die("out of memory");
    free(value);
}

/* A client that has been given a proxy of another kind must not look for us through that. */
static void exempt_from_proxies(const char *url)
{
    static const char *const names[] = {"no_proxy", "NO_PROXY"};
    const char *host = strstr(url, "://") + 3;
    int bracket = *host == '[';
    int len = (int)(strrchr(host, ':') - host) - 2 * bracket;

    for (size_t i = 0; i < 2; i++) {
        const char *old = variable(names[i]) ? variable(names[i]) : variable(names[1 - i]);
        if (old && !strcmp(old, "*"))
            continue;
        set_variable(names[i],
                     formatted("%s%s%.*s", old ? old : "", old ? "," : "", len, host + bracket));
    }
}

void point_environment_at(const char *url, bool offline)
{
    const aw_provider_info *provider;

    set_variable("AGENTWIRE_URL", need(strdup(url)));
    exempt_from_proxies(url);
    for (size_t i = 0; (provider = aw_provider_at(i)); i++) {
        const char *const *key = provider->key_variables;
        set_variable(provider->url_variable,
                     formatted("%s/_%s%s", url, provider->name, provider->version_path));
        while (*key && !variable(*key))
            key++;
        /* It is too short to be taken for a secret. */
        if (offline && !*key && *provider->key_variables)
            set_variable(*provider->key_variables, need(strdup("offline")));
    }
}

/* Requests */

/* What follows `prefix` if that ends a segment of `path`; otherwise NULL. */
static const char *after(const char *path, const char *prefix, size_t len)
{
    return !strncmp(path, prefix, len) && strchr("/?", path[len]) ? path + len : NULL;
}

route route_of(const upstreams *all, const char *target)
{
    route way = {.target = is_url(target) ? path_of(target) : target, .upstream = all->given};
    const aw_provider_info *provider;

    for (size_t i = 0;
         !strncmp(way.target, "/_", 2) && i < MOST_PROVIDERS && (provider = aw_provider_at(i));
         i++) {
        const char *rest = after(way.target + 2, provider->name, strlen(provider->name));
        if (rest)
            return (route){provider, *rest ? rest : "/", all->of_provider[i]};
    }
    return way;
}

bool leaves_its_root(const char *path)
{
    for (const char *at = path; (at = strstr(at, "/..")); at++)
        if (!at[3] || at[3] == '/')
            return true;
    return false;
}

char *upstream_url(route way, bool *is_loopback)
{
    const char *version = way.provider ? way.provider->version_path : "";
    const char *rest = after(way.target, version, strlen(version));
    const char *query = way.upstream + strcspn(way.upstream, "?#");
    const char *joint = *query != '?' ? "" : strchr(way.target, '?') ? "&" : "?";

    if (!examine_url(way.upstream, is_loopback))
        return NULL;
    return formatted("%.*s%s%s%s", base_len(way.upstream), way.upstream, rest ? rest : way.target,
                     joint, *joint ? query + 1 : "");
}

char *target_for(route way, const char *location)
{
    char base[2048];
    char place[2048];

    aw_url_label(way.upstream, base, sizeof base);
    aw_url_label(location, place, sizeof place);
    const char *rest = after(place, base, (size_t)base_len(base));
    if (!rest)
        return NULL;
    /* A target that starts with two slashes would name a host. */
    while (rest[0] == '/' && rest[1] == '/')
        rest++;
    const aw_provider_info *provider = way.provider;
    return formatted("%s%s%s%s%s", provider ? "/_" : "", provider ? provider->name : "",
                     provider ? provider->version_path : "", *rest ? rest : "/",
                     location + strcspn(location, "?#"));
}
