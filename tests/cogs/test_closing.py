async def test_closing_the_bot_closes_its_tables(sim):
    await sim.start(sim.ann)
    await sim.bot.close()
    assert sim.bot.tables.closing
