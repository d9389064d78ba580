/* agentwire proxy: its options, the command that it runs, and how it ends. */
#include "proxy.h"

#include "base/credentials.h"
#include "base/message.h"
#include "base/system.h"
#include "common/playing.h"
#include "common/scrubbing.h"
#include "input/network.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* Options */

static bool is_in_ci(void)
{
    const char *value = getenv("CI");

    return value && *value && strcmp(value, "0") != 0 && strcasecmp(value, "false") != 0;
}

static aw_store *open_store(const arguments *args)
{
    const char **ignored = need(calloc(args->option_count + 1, sizeof *ignored));
    aw_store *store;
    aw_error error;

    for (size_t i = 0, cursor = 0; (ignored[i] = next_option_value(args, "ignore", &cursor));)
        i++;
    aw_status status = aw_store_open(NULL, required_option(args, "tapes"), ignored, &store, &error);
    free(ignored);
    if (status != AW_OK)
        die("%s", error.message);
    return store;
}

/* An agent's tool may print the environment, with the keys of providers that it is not calling. */
static void guard_provider_keys(void)
{
    for (size_t i = 0; aw_provider_at(i); i++)
        for (const char *const *name = aw_provider_at(i)->key_variables; *name; name++)
            if (getenv(*name))
                need_ok(aw_secrets_add_header(guard_credentials(), aw_str_from("key"),
                                              aw_str_from(getenv(*name))));
}

static void set_up(proxy *host, const arguments *args)
{
    const char *upstream = option_value(args, "upstream");

    if (args->operand_count ? args->after_dashes != args->operands : args->after_dashes != NULL)
        usage_error(args, "a command comes after --, as in: -- npm test");
    host->mode = (proxy_mode)option_choice(args, "mode", is_in_ci() ? MODE_REPLAY : MODE_AUTO);
    if (host->mode == MODE_RECORD && !upstream && !args->operand_count)
        usage_error(args, "--mode record needs --upstream, or a command");
    host->once = has_option(args, "once");
    host->has_speed = has_option(args, "speed");
    host->plan = plan_from_options(args);
    if (!host->has_speed && !host->plan.delay_us)
        host->plan.speed = 0;
    host->failures = failures_from_options(args);
    host->ca_file = option_value(args, "cacert");
    if (host->mode != MODE_REPLAY && (upstream || args->operand_count)) {
        host->upstreams = find_upstreams(upstream);
        if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
            die("cannot start libcurl");
    }
    guard_provider_keys();
    host->scrubbed = scrubbed_by_options(args, host->mode == MODE_REPLAY);
    host->store = open_store(args);
    host->review = start_review(args);
}

/* A stream that is being recorded takes five descriptors. The command keeps its own limits. */
static void prepare_process(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    signal(SIGXFSZ, SIG_IGN);
}

/* The command */

static volatile pid_t child;
static volatile sig_atomic_t last_signal;

static void pass_signal_on(int number, siginfo_t *about, void *unused)
{
    (void)unused;
    last_signal = number;
    if (child && about->si_code != SI_KERNEL) /* A terminal's signals reach it by themselves. */
        kill(child, number);
}

/* The proxy serves for as long as the command takes to end. */
static void pass_signals_on(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    const struct sigaction action = {.sa_sigaction = pass_signal_on,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before;

    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    signal(SIGCHLD, SIG_DFL);
}

static int serve_command(int listener, const http_service *service, char **words, bool offline)
{
    char *url = listener_url(listener);
    int result;

    point_environment_at(url, offline);
    free(url);
    pass_signals_on();
    child = start_program(words, (const int[]){-1, -1, -1}, NULL);
    if (last_signal)
        kill(child, last_signal);
    prepare_process();
    struct MHD_Daemon *daemon = start_server(listener, service);
    if (waitpid(child, &result, 0) < 0)
        die("cannot wait for %s: %s", words[0], strerror(errno));
    child = 0;
    stop_server(daemon);
    return WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result);
}

/* The end */

static bool has_unused(aw_store *store)
{
    bool has_any = false;
    size_t cursor = 0;

    for (const char *file; (file = aw_store_next_unused(store, &cursor)); has_any = true)
        complain("%s was not used", file);
    return has_any;
}

static int conclude(proxy *host, const arguments *args, int status)
{
    bool went_well = status == EXIT_FINE && !last_signal && !host->missed && !host->had_trouble;
    aw_error error;

    settle_tapes(host, !args->operand_count ? NO_COMMAND
                       : went_well          ? COMMAND_PASSED
                                            : COMMAND_FAILED);
    if (went_well && aw_store_prune(host->store, &error) != AW_OK) {
        complain("%s", error.message);
        host->had_trouble = true;
    }
    int checks = end_review(host->review);
    /* A run that stopped short leaves tapes unused for that reason alone. */
    if (has_option(args, "strict") && status == EXIT_FINE && has_unused(host->store))
        checks = worse_status(checks, EXIT_WRONG);
    if (host->recorded)
        complain("recorded %zu tape%s in %s", host->recorded, host->recorded == 1 ? "" : "s",
                 option_value(args, "tapes"));
    if (host->spared)
        complain("tapes not recorded again: %zu; to record a failure, delete its tape first",
                 host->spared);
    if (host->missed)
        complain("%zu request%s found no tape%s", host->missed, host->missed == 1 ? "" : "s",
                 host->mode == MODE_REPLAY ? "; --mode auto records what is missing" : "");
    if (host->had_trouble)
        return EXIT_TROUBLE;
    return host->missed ? EXIT_WRONG : status ? status : host->spared ? EXIT_WRONG : checks;
}

int run_proxy(const arguments *args)
{
    static proxy host = {.lock = PTHREAD_MUTEX_INITIALIZER};
    http_service service = proxy_service(&host);
    int status = EXIT_FINE;

    set_up(&host, args);
    /* A pause costs a shared thread more, so it is for runs that have few. */
    service.never_blocks =
        !host.upstreams.of_provider[0] && host.plan.speed == 0 && !host.plan.stall.kind;
    int listener = open_listener(has_option(args, "listen") ? option_value(args, "listen") : "0");
    if (args->operand_count) {
        status = serve_command(listener, &service, args->operands, host.mode == MODE_REPLAY);
    } else {
        prepare_process();
        serve_until_signal(listener, &service);
    }
    status = conclude(&host, args, status);
    aw_store_free(host.store);
    free_upstreams(&host.upstreams);
    return status;
}
