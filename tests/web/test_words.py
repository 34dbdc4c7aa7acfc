"""What the page says."""

from support.pages import (
    quoted,
)


def test_the_daemons_messages_lose_what_only_a_terminal_can_use(page):
    shown = {
        "there is no microphone: plug it in, and see `harken devices`": "There is no microphone: plug it in",
        "2027-01-02 17.08.15: the take is silent": "The take is silent",
        "2027-01-02 17.08.15 is silent": "The recording is silent",
        "Removed the take 2027-01-02 17.08 5f3a9c01 of “a: `b` --c”": f"Deleted the take of {quoted('a: `b` --c')}",
        "'bell' is already a sound: say which it comes --from": f"{quoted('bell')} is already a sound",
        **{
            f"{name!r} is a sound": f"{quoted(name)} is a sound"
            for name in ("👨\u200d🍳", "a\\b", 'it\'s "a", `b`', "$1 $&")
        },
        "Typed “say “a”, `b`”": f"Typed {quoted('say “a”, `b`')}",
        "Set “fires alone”: fires alone": f"Set {quoted('fires alone')}: counts only between pauses",
    }
    plain = "async (messages) => messages.map((await import('/words.js')).plain)"
    assert page.evaluate(plain, list(shown)) == list(shown.values())
