from playwright.async_api import expect


async def test_shows_the_subtotal(cart):
    await expect(cart.subtotal).to_have_text("$10.00")


async def test_shows_the_total(cart):
    await expect(cart.total).to_have_text("$10.00")


async def test_shows_the_shipping_offer(cart):
    await expect(cart.banner).to_be_visible()


async def test_shows_the_shipping_offer_at_once(cart):
    assert await cart.banner.is_visible()


async def test_shows_one_shipping_offer(cart):
    await expect(cart.banner, "one offer").to_have_count(1)
    await expect(cart.banner).to_have_text("Free shipping")


async def test_keeps_the_shipping_offer_after_a_reload(page, cart):
    await page.reload()
    await cart.banner.wait_for()


async def test_starts_the_checkout(cart):
    await cart.checkout.click()
    await expect(cart.status).to_have_text("Checkout started")
