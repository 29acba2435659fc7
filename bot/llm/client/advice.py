"""Settings that would make the connected server faster or its stories better, for the host's console."""

from bot.llm.client.info import ROOMY_CONTEXT, ServerInfo
from bot.llm.client.templates import FALLBACK

_CONTEXT_SETTING = {
    "koboldcpp": "Start KoboldCpp with --contextsize",
    "llama.cpp": "Give each of llama.cpp's parallel slots a context (--ctx-size) of",
    "vllm": "Start vLLM with --max-model-len",
    "ollama": "Set Ollama's context length, in its settings or with OLLAMA_CONTEXT_LENGTH, to",
    "lmstudio": "Load the model in LM Studio with a context length of",
    "openai": "If the model has the room, set HEARTHTALE_CONTEXT to",
}


def advice(info: ServerInfo) -> list[str]:
    tips = []
    if info.kind == "koboldcpp" and not info.slots:
        tips.append(
            "Several tables play faster with a cache each. Start KoboldCpp with --admin --admindir FOLDER"
            " --adminpassword SECRET --password OTHER_SECRET, and set HEARTHTALE_API_KEY to the admin password."
        )
    if info.kind == "koboldcpp" and "gemma" in info.model.lower():
        tips.append("Drafts rewind the cache, which can degrade Gemma's writing unless KoboldCpp has --noswa.")
    if info.template == FALLBACK:
        tips.append("This model's prompt format is unknown. Set HEARTHTALE_TEMPLATE, or start KoboldCpp with --jinja.")
    if info.context < ROOMY_CONTEXT:
        tips.append(
            f"A context of {info.context:,} tokens holds few turns. {_CONTEXT_SETTING[info.kind]} {ROOMY_CONTEXT}."
        )
    if info.shared_context:
        tips.append(
            f"llama.cpp's slots may share one context, so the bot uses only {info.parallel} of them. To use three, "
            f"start it with --parallel 3 --ctx-size {3 * ROOMY_CONTEXT}."
        )
    if info.guessed_model:
        tips.append(f"The server has several models. To use another than {info.model}, set HEARTHTALE_MODEL.")
    if info.thinks:
        tips.append("This model reasons before every reply, which slows each turn. One that does not is quicker.")
    if not info.grammar:
        tips.append("This server takes no grammar, so a small model will sometimes break the reply format.")
    return tips
