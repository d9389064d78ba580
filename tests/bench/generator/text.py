"""Prose, source code and build logs, and the deltas that a model cuts them into."""

from collections.abc import Callable, Iterator

from .dice import Dice

WORDS = (
    "the a of to and in for with order customer invoice refund parser buffer stream "
    "token value index result request handler config error retry timeout session "
    "delivery carrier budget report release review update check build cache queue"
).split()
RUSSIAN_WORDS = (
    "и в не на с для по заказ клиент счёт возврат разбор буфер поток значение индекс результат "
    "запрос настройка ошибка повтор время сеанс доставка бюджет отчёт выпуск проверка очередь"
).split()
CHINESE_WORDS = (
    "的 了 和 在 是 ， 。 订单 客户 发票 退款 解析器 缓冲区 数据流 数值 索引 结果 请求 配置 错误 "
    "重试 超时 会话 配送 承运商 预算 报告 发布 审核 更新 检查 构建 缓存 队列"
).split()
# The words of prose, and what stands between them.
LANGUAGES = {
    "english": (WORDS, " "),
    "russian": (RUSSIAN_WORDS, " "),
    "chinese": (CHINESE_WORDS, ""),
}
WIDE_WORDS = ["café", "naïve", "Größe", "привет", "日本語", "确认", "→", "€", "✅", "🚀", "😀"]
ESCAPED_WORDS = ['"quoted"', "C:\\temp", "first\nsecond", "a\tb"]
PEOPLE = ["Ada", "Emre", "Lena", "José", "Zoë", "Kenji", "Priya"]
DELTA_SIZES = [1, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 6, 6, 7, 8, 9, 10, 11, 12]


def prose(dice: Dice, low: int, high: int) -> str:
    """Return words, of which about 3% are foreign or symbols, and 2% need escapes."""
    words, gap = LANGUAGES[dice.language]

    def word() -> str:
        draw = dice.unit()
        return dice.pick(WIDE_WORDS if draw < 0.03 else ESCAPED_WORDS if draw < 0.05 else words)

    return gap.join(word() for _ in range(dice.between(low, high)))


def identifier(dice: Dice) -> str:
    return f"{dice.pick(WORDS)}_{dice.pick(WORDS)}"


def source_path(dice: Dice) -> str:
    return f"src/{dice.pick(WORDS)}/{identifier(dice)}.c"


def source_line(dice: Dice) -> str:
    a, b = identifier(dice), identifier(dice)
    shapes = [
        f"if ({a} > {dice.between(0, 4096)} && !{b}) {{",
        f"size_t {a} = {b}(ctx, len);",
        f"{a}->{dice.pick(WORDS)}[i] = {b};",
        f'log_debug("{dice.pick(WORDS)}: %d\\n", {a});',
        f"/* {prose(dice, 3, 10)} */",
        f"return {a};",
        "}",
    ]
    return "    " * dice.between(0, 3) + dice.pick(shapes) + "\n"


def log_line(dice: Dice) -> str:
    path = source_path(dice)
    draw = dice.unit()
    if draw < 0.75:
        return f"[{dice.between(0, 100):3}%] Building C object CMakeFiles/app.dir/{path}.o\n"
    if draw < 0.85:
        place = f"{path}:{dice.between(1, 900)}:{dice.between(1, 80)}"
        return f"{place}: warning: unused variable ‘{identifier(dice)}’ [-Wunused-variable]\n"
    if draw < 0.95:
        return f"{dice.between(1, 900):5} | {source_line(dice)}"
    return f'\x1b[32mPASS\x1b[0m\t"{identifier(dice)}" ({dice.between(1, 999)} ms)\n'


def lines(dice: Dice, line: Callable[[Dice], str], size: int) -> str:
    """Return as many lines as fit in size bytes, and at least one."""
    parts = [line(dice)]
    used = len(parts[0].encode())
    while True:
        text = line(dice)
        used += len(text.encode())
        if used > size:
            return "".join(parts)
        parts.append(text)


def deltas(dice: Dice, text: str) -> Iterator[str]:
    """Cut text into pieces of 1 to 12 bytes, between characters."""
    data = text.encode()
    start = 0
    while start < len(data):
        end = start + dice.pick(DELTA_SIZES)
        while end < len(data) and data[end] & 0xC0 == 0x80:
            end += 1
        while end - start > 12 or (end < len(data) and data[end] & 0xC0 == 0x80):
            end -= 1
        yield data[start:end].decode()
        start = end


def phrases(dice: Dice, text: str, low: int, high: int) -> Iterator[str]:
    """Cut text into pieces of low to high characters, short ones more often."""
    start = 0
    while start < len(text):
        end = start + dice.size(low, high)
        yield text[start:end]
        start = end


def snapshots(dice: Dice, size: int) -> Iterator[str]:
    """Yield ever longer beginnings of a build log of about size bytes, and last all of it."""
    log = lines(dice, log_line, size).splitlines(keepends=True)
    shown = 0
    while shown < len(log):
        shown += dice.between(1, 20)
        yield "".join(log[:shown])
